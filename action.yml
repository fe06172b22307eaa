name: ctxscope
description: Review what a pull request does to the context that a repository gives coding agents.

inputs:
  base:
    description: >-
      The revision to compare with, which is fetched if the checkout lacks it. By default, a pull
      request's base. An empty string compares with nothing.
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
  comment:
    description: >-
      Whether to keep one comment on the pull request up to date, `true` or `false`. It needs
      `pull-requests: write`.
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

outputs:
  ok:
    description: This is `true` if the check passed, and else `false`.
    value: ${{ steps.check.outputs.ok }}
  changes:
    description: This many instruction files, rules and skills changed since the base.
    value: ${{ steps.check.outputs.changes }}
  report:
    description: This is the path of the report, in Markdown.
    value: ${{ steps.check.outputs.report }}
  json:
    description: This is the path of the result, in JSON. It is empty if the check could not tell.
    value: ${{ steps.check.outputs.json }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - id: key
      name: Name the cached install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I "$GITHUB_ACTION_PATH/action/cache_key.py" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/ctxscope
        key: ${{ steps.key.outputs.key }}
    - name: Install ctxscope
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/ctxscope"
        bin="$RUNNER_TEMP/ctxscope/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/ctxscope/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    # This is saved now, because a job that fails saves nothing at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/ctxscope
        key: ${{ steps.key.outputs.key }}
    - id: check
      name: Check the budgets
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        CONFIG: ${{ inputs.config }}
        DIRECTORY: ${{ inputs.working-directory }}
        WARN_ONLY: ${{ inputs.warn-only }}
        COMMENT: ${{ inputs.comment }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        bin="$RUNNER_TEMP/ctxscope/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/ctxscope/Scripts"
        "$bin/python" -I "$GITHUB_ACTION_PATH/action"
