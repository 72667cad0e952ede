ks_library(rewrite USES ks_syntax ks_eval)
