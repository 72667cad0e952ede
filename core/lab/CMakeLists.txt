ks_library(lab USES ks_device ks_eval)
