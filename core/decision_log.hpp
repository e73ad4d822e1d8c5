#include <lapsrl/data/decision_log.hpp>
