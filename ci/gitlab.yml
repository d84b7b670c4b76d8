# Copy this into your repository, and `include` it in .gitlab-ci.yml. It runs for merge requests and
# in scheduled pipelines, and expects tensorhound's wheel in wheels/.
tensorhound:
  image: python:3.12-bookworm
  timeout: 90m
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        TENSORHOUND_SINCE: $CI_MERGE_REQUEST_DIFF_BASE_SHA
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install -e . wheels/tensorhound-*.whl
  script:
    - tensorhound-ci
  cache:
    key: tensorhound-$CI_COMMIT_REF_SLUG
    fallback_keys:
      - tensorhound-$CI_DEFAULT_BRANCH
    paths:
      - .tensorhound/
    when: always
  artifacts:
    when: always
    expose_as: tensorhound
    paths:
      - tensorhound-report/
    reports:
      junit: tensorhound-report/junit.xml
