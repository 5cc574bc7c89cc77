rule_files: [../../../alerts/coverage.yaml]
tests:
  - name: a cluster of short-lived nodes that never get a result raises it
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: 'kube_bench_nodes{state="fresh"}', values: 0x98 }
      - { series: 'kube_bench_nodes{state="unscanned"}', values: 5x98 }
      - { series: 'kube_bench_nodes{state="skipped"}', values: 50x98 }
    alert_rule_test:
      - { eval_time: 14m, alertname: KubeBenchCoverageLow, exp_alerts: [] }
      - eval_time: 16m
        alertname: KubeBenchCoverageLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Nodes go unchecked
              description: 'Too many nodes spend their time without a fresh result, or are gone before they have one.'
              runbook_url: docs/alerts.md#kubebenchcoveragelow

  - name: so does one such pool beside many sound nodes, though no node lives to have an alert of its own
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: 'kube_bench_nodes{state="fresh"}', values: 100x98 }
      - { series: 'kube_bench_nodes{state="unscanned"}', values: 1x98 }
      - { series: 'kube_bench_nodes{state="skipped"}', values: 50x98 }
      - { series: 'kube_bench_node_state{node="n0",state="unscanned",reason="image_pull"}', values: 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n0",reason="image_pull"}', values: 1x13 stale }
      - { series: 'kube_bench_node_state{node="n1",state="unscanned",reason="image_pull"}', values: _x14 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n1",reason="image_pull"}', values: _x14 1x13 stale }
      - { series: 'kube_bench_node_state{node="n2",state="unscanned",reason="image_pull"}', values: _x28 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n2",reason="image_pull"}', values: _x28 1x13 stale }
      - { series: 'kube_bench_node_state{node="n3",state="unscanned",reason="image_pull"}', values: _x42 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n3",reason="image_pull"}', values: _x42 1x13 stale }
      - { series: 'kube_bench_node_state{node="n4",state="unscanned",reason="image_pull"}', values: _x56 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n4",reason="image_pull"}', values: _x56 1x13 stale }
      - { series: 'kube_bench_node_state{node="n5",state="unscanned",reason="image_pull"}', values: _x70 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n5",reason="image_pull"}', values: _x70 1x13 stale }
      - { series: 'kube_bench_node_state{node="n6",state="unscanned",reason="image_pull"}', values: _x84 1x13 stale }
      - { series: 'kube_bench_node_scan_error{node="n6",reason="image_pull"}', values: _x84 1x13 stale }
    alert_rule_test:
      - { eval_time: 90m, alertname: KubeBenchScanFailing, exp_alerts: [] }
      - eval_time: 90m
        alertname: KubeBenchCoverageLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Nodes go unchecked
              description: 'Too many nodes spend their time without a fresh result, or are gone before they have one. Commonest reason: image_pull.'
              runbook_url: docs/alerts.md#kubebenchcoveragelow

  - name: nodes that live 14 minutes and have a result after two, even after a failed try, raise nothing
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: 'kube_bench_nodes{state="fresh"}', values: 0x1 1x11 0x1 1x11 0x1 1x11 0x1 1x11 0x1 1x11 0x1 1x11 0x1 1x11 }
      - { series: 'kube_bench_nodes{state="unscanned"}', values: 1x1 0x11 1x1 0x11 1x1 0x11 1x1 0x11 1x1 0x11 1x1 0x11 1x1 0x11 }
      - { series: 'kube_bench_nodes{state="skipped"}', values: 50x98 }
      - { series: 'kube_bench_node_state{node="n0",state="unscanned",reason="image_pull"}', values: 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n0",reason="image_pull"}', values: 1x1 stale }
      - { series: 'kube_bench_node_state{node="n1",state="unscanned",reason="image_pull"}', values: _x14 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n1",reason="image_pull"}', values: _x14 1x1 stale }
      - { series: 'kube_bench_node_state{node="n2",state="unscanned",reason="image_pull"}', values: _x28 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n2",reason="image_pull"}', values: _x28 1x1 stale }
      - { series: 'kube_bench_node_state{node="n3",state="unscanned",reason="image_pull"}', values: _x42 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n3",reason="image_pull"}', values: _x42 1x1 stale }
      - { series: 'kube_bench_node_state{node="n4",state="unscanned",reason="image_pull"}', values: _x56 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n4",reason="image_pull"}', values: _x56 1x1 stale }
      - { series: 'kube_bench_node_state{node="n5",state="unscanned",reason="image_pull"}', values: _x70 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n5",reason="image_pull"}', values: _x70 1x1 stale }
      - { series: 'kube_bench_node_state{node="n6",state="unscanned",reason="image_pull"}', values: _x84 1x1 stale }
      - { series: 'kube_bench_node_scan_error{node="n6",reason="image_pull"}', values: _x84 1x1 stale }
    alert_rule_test:
      - { eval_time: 20m, alertname: KubeBenchCoverageLow, exp_alerts: [] }
      - { eval_time: 60m, alertname: KubeBenchCoverageLow, exp_alerts: [] }
      - { eval_time: 90m, alertname: KubeBenchCoverageLow, exp_alerts: [] }

  - name: one broken node among many is left to its own alert
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: 'kube_bench_nodes{state="fresh"}', values: 100x98 }
      - { series: 'kube_bench_nodes{state="unscanned"}', values: 1x98 }
      - { series: 'kube_bench_nodes{state="skipped"}', values: 50x98 }
      - { series: 'kube_bench_node_state{node="n",state="unscanned",reason="image_pull"}', values: 1x98 }
      - { series: 'kube_bench_node_scan_error{node="n",reason="image_pull"}', values: 1x98 }
    alert_rule_test:
      - { eval_time: 90m, alertname: KubeBenchCoverageLow, exp_alerts: [] }
