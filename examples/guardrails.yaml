# A team's guardrails. In a project, this file is .openshell/guardrails.yaml.
version: 1

limits:
  - instances: ['staging.*']
    level: READ_ONLY
    customerData: mask
    rules:
      - { job: '*', action: block }
  - codeVersions: ['agent-*']
    mrtEnvironments: ['shop/preview']
    extraHosts: ['*.example.com']

defaults:
  level: NO_DELETE
