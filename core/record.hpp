#include <lapsrl/data/record.hpp>
