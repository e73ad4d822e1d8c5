#include <lapsrl/experiment/run/run.hpp>
