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
      corpus:
        description: Compare the corpus in place of the scenarios
        type: boolean
        default: false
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
      corpus:
        type: boolean
        default: false
      pull-request:
        description: Verify the caller's pull request on the corpus, in place of symlint's fixes
        type: boolean
        default: false
      install:
        description: >-
          Shell commands that make a develop install of the pull request's checkout. Without them,
          its diff is applied to the release that `torch` names
        type: string
        default: ""

permissions:
  contents: read

# No concurrency group: one cancels all but the last waiting run, and a runner takes one job anyway.
jobs:
  verify:
    name: Kernels before and after the change
    # A calling workflow may have been started by a fork's pull request, directly or not.
    if: >-
      (!github.event.pull_request
      || github.event.pull_request.head.repo.full_name == github.repository)
      && (!github.event.workflow_run
      || github.event.workflow_run.head_repository.full_name == github.repository)
    runs-on: ${{ inputs.runner }}
    timeout-minutes: ${{ inputs.install && 240 || 45 }}
    steps:
      - name: Require a GPU
        run: nvidia-smi
      # Left to itself, the action would fetch the caller's repository. The way through JSON is for
      # actionlint, which does not know these two properties.
      - name: Check out symlint
        uses: actions/checkout@v5
        with:
          repository: ${{ fromJSON(toJSON(job)).workflow_repository }}
          ref: ${{ fromJSON(toJSON(job)).workflow_sha }}
          path: symlint
          persist-credentials: false
      # This is the pull request merged into its base, which is the first parent.
      - name: Check out the pull request
        if: inputs.pull-request
        uses: actions/checkout@v5
        with:
          path: change
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        env:
          TORCH_VERSION: ${{ inputs.torch }}
          INSTALL: ${{ inputs.pull-request && inputs.install || '' }}
        run: |
          if [ ! -d symlint/runtime_check ]; then
            echo "::error::This server does not say which repository a called workflow is from"
            exit 2
          fi
          rm -rf verification
          python -m venv "$RUNNER_TEMP/venv"
          export VIRTUAL_ENV="$RUNNER_TEMP/venv" PATH="$RUNNER_TEMP/venv/bin:$PATH"
          if [ -n "$INSTALL" ]; then
            pip install ./symlint numpy expecttest
            (cd change && bash -eo pipefail -c "$INSTALL")
          else
            pip install "./symlint[verify]" "torch==$TORCH_VERSION"
          fi
      - name: Verify
        env:
          UNSAFE_FIXES: ${{ inputs.unsafe-fixes }}
          CORPUS: ${{ inputs.corpus }}
          PULL_REQUEST: ${{ inputs.pull-request }}
          INSTALL: ${{ inputs.install }}
        run: |
          options=(--mode gpu --report verification --json verification/results.json)
          if [ "$PULL_REQUEST" = true ]; then
            if ! git -C change rev-parse --quiet --verify 'HEAD^2'; then
              echo "::error::pull-request needs a workflow that runs on the pull_request event"
              exit 2
            elif [ -n "$INSTALL" ]; then
              options+=(--corpus --base 'HEAD^1')
            else
              git -C change diff --binary 'HEAD^1' HEAD > "$RUNNER_TEMP/pull-request.diff"
              options+=(--corpus --patch "$RUNNER_TEMP/pull-request.diff")
            fi
          else
            if [ "$UNSAFE_FIXES" = true ]; then options+=(--unsafe-fixes --strict); fi
            if [ "$CORPUS" = true ]; then options+=(--corpus); fi
          fi
          "$RUNNER_TEMP/venv/bin/symlint-verify" "${options[@]}"
      - name: Publish the summary
        if: ${{ !cancelled() && hashFiles('verification/summary.md') != '' }}
        run: cat verification/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Publish the report
        if: ${{ !cancelled() && hashFiles('verification/summary.md') != '' }}
        uses: actions/upload-artifact@v4
        with:
          # Two jobs of a matrix may not upload under one name.
          name: verification-torch-${{ inputs.torch }}-${{ inputs.unsafe-fixes && 'unsafe' || 'safe' }}-${{ job.check_run_id }}
          path: verification
