ks_library(lab small USES ks_device ks_eval ks_passes)
