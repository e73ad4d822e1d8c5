#include <lapsrl/data/dataset.hpp>
