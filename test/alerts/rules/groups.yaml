rule_files: [../../../alerts/findings.yaml]
tests:
  - name: an alert says how much of each group is concerned before it lists nodes
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: 'kube_bench_group_nodes{group="pci"}', values: 2x5 }
      - { series: 'kube_bench_group_nodes{group="batch"}', values: 4x5 }
      - { series: 'kube_bench_group_nodes{group="general"}', values: 9x5 }
      - { series: 'kube_bench_control_nodes{benchmark="b",control="1",status="FAIL"}', values: 3x5 }
      - { series: 'kube_bench_group_control_nodes{benchmark="b",control="1",group="pci",status="FAIL"}', values: 2x5 }
      - { series: 'kube_bench_group_control_nodes{benchmark="b",control="1",group="batch",status="FAIL"}', values: 1x5 }
      - { series: 'kube_bench_control_status{benchmark="b",control="1",node="b1",status="FAIL"}', values: 1x5 }
      - { series: 'kube_bench_control_status{benchmark="b",control="1",node="p1",status="FAIL"}', values: 1x5 }
      - { series: 'kube_bench_control_status{benchmark="b",control="1",node="p2",status="FAIL"}', values: 1x5 }
      - { series: 'kube_bench_node_info{node="b1",group="batch"}', values: 1x5 }
      - { series: 'kube_bench_node_info{node="p1",group="pci"}', values: 1x5 }
      - { series: 'kube_bench_control_changed_timestamp_seconds{benchmark="b",control="1",node="p1",from="PASS",to="FAIL"}', values: 20x5 }
    alert_rule_test:
      - eval_time: 1m
        alertname: KubeBenchControlFailing
        exp_alerts:
          - exp_labels: { severity: warning, benchmark: b, control: '1' }
            exp_annotations:
              summary: Control 1 fails on 3 nodes
              description: 'Control 1 of b fails on 1 of 4 in batch, all 2 of pci, none of general: b1, p1, p2.'
              runbook_url: docs/alerts.md#kubebenchcontrolfailing
      - eval_time: 1m
        alertname: KubeBenchControlRegressed
        exp_alerts:
          - exp_labels: { severity: critical, benchmark: b, control: '1' }
            exp_annotations:
              summary: Control 1 has regressed on 1 node
              description: 'Control 1 of b has stopped passing on 1 of 2 in pci, none of batch, none of general: p1.'
              runbook_url: docs/alerts.md#kubebenchcontrolregressed
