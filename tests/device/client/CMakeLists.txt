ks_test(device USES ks_device)
