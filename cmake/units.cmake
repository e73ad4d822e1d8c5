# Shares the library's sources out among translation units.

list(TRANSFORM LAPSRL_FOLDERS APPEND /*.cpp OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE unplaced CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
list(REMOVE_ITEM unplaced cli/main.cpp)

# A unit of the sources that match `pattern`, and that no earlier unit has.
function(lapsrl_library_unit name pattern)
  set(sources ${unplaced})
  list(FILTER sources INCLUDE REGEX "^(${pattern})")
  list(FILTER unplaced EXCLUDE REGEX "^(${pattern})")
  set(unplaced ${unplaced} PARENT_SCOPE)
  lapsrl_add_unit(lapsrl ${name} SOURCES ${sources} ${ARGN})
endfunction()

# Each kernel includes itself, and so stands alone.
file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} core/kernels/*.cpp nn/kernels/*.cpp
     models/kernels/*.cpp)
list(REMOVE_ITEM unplaced ${kernels})
lapsrl_mark_kernels(${kernels})

# Samplers, models, planners and environments keep a release's -O3. Elsewhere it buys little.
lapsrl_library_unit(dense core/numerics/dense LEVEL -O2)
lapsrl_library_unit(data
  "core/(archive|data|decision_log|files|math|numerics/|storage/|text/)|samplers/optimize/|planners/(value_search|graph/|search/[^cr])"
  LEVEL -O2)
lapsrl_library_unit(samplers samplers/)
lapsrl_library_unit(learning "planners/(actor_critic|learning/)")
lapsrl_library_unit(deploying
  "planners/(policy|frozen/)|models/(simulator|posterior_draws)|core/(known_masks|multi_discrete|transition_log)|agents/warm_start"
  LEVEL -O2)
lapsrl_library_unit(live "core/store/|agents/(live|offline)" LEVEL -O2)
lapsrl_library_unit(autodiff "models/(autodiff/|declared_potential|var)")
lapsrl_library_unit(values "models/(mlp_values|neural_arms|values/|networks/(local_rewards|repeats|wary|visits|dynamics_prior))")
lapsrl_library_unit(agents "core/|nn/|planners/|envs/|models/|agents/")
lapsrl_library_unit(arguments cli/cli LEVEL -O0)
lapsrl_library_unit(reports "experiment/(aggregates|plot/|report/|results/|statistics)" LEVEL -O1)
lapsrl_library_unit(identity experiment/loader/build_identity)
lapsrl_library_unit(experiment "experiment/|cli/" LEVEL -O1)
# The kernels are short, so coming last they fill the time that the longest unit leaves idle.
target_sources(lapsrl PRIVATE ${kernels})
