#include <lapsrl/data/bandit_problem.hpp>
