name: symlint
description: Find the silent bugs of sympy-based compilers, and annotate the pull request.
branding:
  icon: search
  color: orange

inputs:
  paths:
    description: Files and folders to check. A path that holds a space needs a line of its own. If it is empty, nothing is checked.
    default: "."
  args:
    description: More flags for symlint, separated by white space.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  sarif-file:
    description: Also write the findings to this file, as SARIF. It starts from the workspace, as upload-sarif's does.
    default: ""
  python-version:
    description: The Python that runs symlint, 3.11 or newer. The job's own Python is left as it is.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install symlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
      run: |
        # -I keeps the checked repository off the import path.
        environment="$RUNNER_TEMP/symlint-environment"
        "$PYTHON" -I -m venv "$environment"
        bin="$environment/bin"
        [ -d "$bin" ] || bin="$environment/Scripts"
        "$bin/python" -I -m pip install --quiet --no-compile --disable-pip-version-check "$SOURCE"
        echo "command=$bin/symlint" >> "$GITHUB_OUTPUT"

    - name: Run symlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SYMLINT: ${{ steps.install.outputs.command }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        # Let symlint read a torch that the job installed into setup-python's interpreter.
        export VIRTUAL_ENV="${VIRTUAL_ENV:-${pythonLocation:-}}"
        export SYMLINT_CACHE_DIR="${SYMLINT_CACHE_DIR:-$RUNNER_TEMP/symlint-cache}"
        set -o noglob
        arguments=()
        for word in $ARGS --; do arguments+=("$word"); done
        # With an argument file, even an empty one, no paths no longer means the whole folder.
        : > "$RUNNER_TEMP/symlint-no-paths"
        arguments+=("@$RUNNER_TEMP/symlint-no-paths")
        while IFS= read -r line; do
          if [ -e "$line" ]; then
            arguments+=("$line")
          else
            for word in $line; do arguments+=("$word"); done
          fi
        done <<< "$PATHS"

        status=0
        "$SYMLINT" --output-format github "${arguments[@]}" || status=$?
        if [ -n "$SARIF_FILE" ]; then
          case "$SARIF_FILE" in
            /* | [A-Za-z]:*) ;;
            *) SARIF_FILE="$GITHUB_WORKSPACE/$SARIF_FILE" ;;
          esac
          "$SYMLINT" --output-format sarif --output-file "$SARIF_FILE" --exit-zero "${arguments[@]}"
        fi
        exit "$status"
