#include <lapsrl/experiment/run/load.hpp>
