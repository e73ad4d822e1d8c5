#include <lapsrl/data/feature_encoding.hpp>
