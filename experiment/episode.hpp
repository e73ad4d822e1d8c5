#include <lapsrl/experiment/run/episode.hpp>
