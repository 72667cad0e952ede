ks_test(passes USES ks_passes ks_frontend)
