name: ctxscope
description: Hold the context that a repository gives coding agents to token budgets.

inputs:
  base:
    description: >-
      The revision to compare with. By default a pull request's base, which needs
      `fetch-depth: 0` on actions/checkout. An empty string compares with nothing.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  config:
    description: The config file. By default, the nearest ctxscope.toml or pyproject.toml.
    default: ""
  working-directory:
    description: Where to look for the config.
    default: .
  warn-only:
    description: Whether a failed budget only warns, `true` or `false`.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install ctxscope
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/ctxscope"
        bin="$RUNNER_TEMP/ctxscope/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/ctxscope/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Check the budgets
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        CONFIG: ${{ inputs.config }}
        WARN_ONLY: ${{ inputs.warn-only }}
        PYTHONUTF8: "1"
      run: |
        bin="$RUNNER_TEMP/ctxscope/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/ctxscope/Scripts"
        check=("$bin/ctxscope" check)
        [ -z "$BASE" ] || check+=("--base=$BASE")
        [ -z "$CONFIG" ] || check+=("--config=$CONFIG")
        case "$WARN_ONLY" in
          true) check+=(--warn-only) ;;
          false) ;;
          *) echo "::error::warn-only must be true or false"; exit 2 ;;
        esac
        # The second run repeats any error, and gives the verdict.
        "${check[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        "${check[@]}" --format github
