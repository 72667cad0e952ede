ks_test(schedule USES ks_passes ks_frontend ks_device)
