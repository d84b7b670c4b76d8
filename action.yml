name: tensorhound
description: Hunts for bugs in the tensor code of a pull request, or of a whole package each night.

inputs:
  targets:
    description: What to test, with spaces between. By default, the targets of tensorhound.toml.
    default: ""
  since:
    description: A git revision to compare with. By default, the base of the pull request, if any.
    default: ${{ github.event.pull_request.base.sha }}
  time:
    description: For the hunt. By default, 2m with a revision and 1h without.
    default: ""
  flags:
    description: More flags for `tensorhound fuzz`, with spaces between.
    default: ""
  baseline:
    description: The file of known findings.
    default: ""
  name:
    description: Tells apart the workspaces and the reports of jobs that run side by side.
    default: default

outputs:
  status:
    description: The exit status of `tensorhound fuzz`.
    value: ${{ steps.hunt.outputs.status }}

runs:
  using: composite
  steps:
    - uses: actions/cache/restore@v4
      with:
        path: .tensorhound
        key: tensorhound-${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: tensorhound-${{ inputs.name }}/
    - id: hunt
      shell: bash
      env:
        TENSORHOUND_TARGETS: ${{ inputs.targets }}
        TENSORHOUND_SINCE: ${{ inputs.since }}
        TENSORHOUND_TIME: ${{ inputs.time }}
        TENSORHOUND_FLAGS: ${{ inputs.flags }}
        TENSORHOUND_BASELINE: ${{ inputs.baseline }}
      run: |
        status=0
        "$GITHUB_ACTION_PATH/ci/tensorhound-ci" || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"
        cat tensorhound-report/summary.md >>"$GITHUB_STEP_SUMMARY" || true
        exit "$status"
    # The plain actions/cache would save only after a success, and so lose each night with a finding.
    - if: always()
      uses: actions/cache/save@v4
      with:
        path: .tensorhound
        key: tensorhound-${{ inputs.name }}/${{ github.run_id }}-${{ github.run_attempt }}
    - if: always()
      uses: actions/upload-artifact@v4
      with:
        name: tensorhound-report-${{ inputs.name }}-${{ github.run_attempt }}
        path: tensorhound-report
