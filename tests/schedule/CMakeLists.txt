ks_test(schedule USES ks_frontend ks_fuzz)
