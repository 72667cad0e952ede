ks_test(workspace USES ks_workspace)
