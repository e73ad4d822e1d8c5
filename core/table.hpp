#include <lapsrl/data/table.hpp>
