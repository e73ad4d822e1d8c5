#include <lapsrl/experiment/run/experiment.hpp>
