#include <lapsrl/experiment/run/runner.hpp>
