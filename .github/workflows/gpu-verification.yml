name: GPU verification

# No pull_request trigger: a fork's code must never reach a self-hosted runner.
on:
  workflow_dispatch:
    inputs:
      runner:
        description: Label of a runner with an NVIDIA GPU of compute capability 8.0 or later
        type: string
        required: true
      torch:
        description: Version of torch to verify against
        type: string
        default: "2.11.0"
      unsafe-fixes:
        description: Apply the unsafe fixes too, and fail on anything that is not restored
        type: boolean
        default: true
  workflow_call:
    inputs:
      runner:
        type: string
        required: true
      torch:
        type: string
        default: "2.11.0"
      unsafe-fixes:
        type: boolean
        default: true

permissions:
  contents: read

# Two jobs on one GPU would disturb each other's times.
concurrency:
  group: gpu-verification-${{ inputs.runner }}

jobs:
  verify:
    name: Kernels before and after the fixes
    # A calling workflow may have been started by a fork's pull request, directly or not.
    if: >-
      (!github.event.pull_request
      || github.event.pull_request.head.repo.full_name == github.repository)
      && (!github.event.workflow_run
      || github.event.workflow_run.head_repository.full_name == github.repository)
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 45
    steps:
      - name: Require a GPU
        run: nvidia-smi
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        env:
          TORCH_VERSION: ${{ inputs.torch }}
        run: |
          python -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install ".[verify]" "torch==$TORCH_VERSION"
      - name: Verify
        env:
          UNSAFE_FIXES: ${{ inputs.unsafe-fixes }}
        run: |
          options=(--mode gpu --report verification --json verification/results.json)
          if [ "$UNSAFE_FIXES" = true ]; then
            options+=(--unsafe-fixes --strict)
          fi
          "$RUNNER_TEMP/venv/bin/symlint-verify" "${options[@]}"
      - name: Publish the summary
        if: ${{ !cancelled() && hashFiles('verification/summary.md') != '' }}
        run: cat verification/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Publish the report
        if: ${{ !cancelled() && hashFiles('verification/summary.md') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: verification-torch-${{ inputs.torch }}-${{ inputs.unsafe-fixes && 'unsafe' || 'safe' }}
          path: verification
