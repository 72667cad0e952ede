ks_library(schedule small USES ks_rewrite)
