#include <lapsrl/experiment/run/sweep.hpp>
