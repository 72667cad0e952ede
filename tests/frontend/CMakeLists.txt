ks_test(frontend USES ks_frontend ks_eval ks_passes)
