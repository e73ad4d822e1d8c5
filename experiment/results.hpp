#include <lapsrl/experiment/run/results.hpp>
