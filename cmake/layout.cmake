# The library's folders, each after those that it may use.
set(LAPSRL_FOLDERS core data planners samplers envs models agents experiment cli)

# Headers whose paths match this are not installed.
set(LAPSRL_PRIVATE_HEADERS "/detail/" core/kernels/ experiment/builtin/
    "samplers/(measure|adjusted|approximate|unadjusted|subsampling|networks)/")
list(JOIN LAPSRL_PRIVATE_HEADERS "|" LAPSRL_PRIVATE_HEADERS)
