#include <lapsrl/experiment/run/statistics.hpp>
