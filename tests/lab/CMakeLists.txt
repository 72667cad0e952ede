ks_test(lab USES ks_lab ks_frontend)
