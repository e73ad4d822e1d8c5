#pragma once

// Values between Python and C++. Every array is copied, so none outlives its memory.

#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <lapsrl/experiment/config/yaml.hpp>
#include <lapsrl/experiment/registry.hpp>
#include <lapsrl/models/posterior_draws.hpp>

namespace lapsrl::python {

namespace nb = nanobind;

using Numbers = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using Rows = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Array = nb::ndarray<nb::numpy, double>;
using Warnings = std::vector<std::string>;

/// Of any shape, in C's order.
Vector vector_of(const Numbers& numbers);
Matrix matrix_of(const Rows& rows);
Array array_of(const Eigen::Ref<const Vector>& values);
Array array_of_rows(const Matrix& values);

/// With the warnings of their sampler.
using NamedDraws = std::pair<std::map<std::string, Array>, Warnings>;
NamedDraws arrays_of(const PosteriorDraws& draws);

/// `features` has a row for each arm, in C's order. Throws InputError if it cannot.
Offer offer_of(std::vector<Index> arms, const Vector& features, bool is_complete);

/// Dictionaries, lists and scalars. A scalar without quotes is a bool or a number if it spells one.
nb::object object_of(const ConfigNode& node);

/// Options from their map as JSON, which is YAML too.
template <class Options>
Options options_of(const std::string& json, const char* name) {
  Options options;
  detail::read_options(parse_yaml(json, name), options, Registry::builtin());
  return options;
}

}  // namespace lapsrl::python
