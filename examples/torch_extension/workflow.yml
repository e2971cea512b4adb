# Copy this to .github/workflows/npu.yml, and set the variable JUMAR_REPOSITORY to owner/name.
name: NPU tests
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: npu
          create-args: python=3.11 pytorch-cpu=2.10 numpy pyyaml pytest setuptools pip
          cache-environment: true
      - name: Install torch-npu and jumar
        shell: bash -el {0}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo "${{ vars.JUMAR_REPOSITORY }}" --pattern '*.whl'
          pip install --no-deps 'torch-npu==2.10.*'
          pip install jumar-*.whl
      - name: Test
        shell: bash -el {0}
        env:
          JUMAR_DEVICES: 2
          JUMAR_REPORT: findings-%p.sarif
        run: pytest
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: findings
          path: findings-*.sarif
