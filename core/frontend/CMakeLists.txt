ks_library(frontend USES ks_syntax)
