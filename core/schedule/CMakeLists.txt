ks_library(schedule USES ks_rewrite)
