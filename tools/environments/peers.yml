# What `./dev bench` compares Kernelscope with.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pip
  - libllvm21  # the newest that tinygrad 0.13 knows
  - pip:
      - numpy==2.5.5
      - torch==2.16.0
      - tinygrad==0.13.0  # later ones run their CPU threads one after another
      - halide==21.0.0
      - threadpoolctl==3.8.0
      - scipy==1.18.1  # kernel files may import these two
      - ml_dtypes==0.7.0
