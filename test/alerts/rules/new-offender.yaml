rule_files: [../../../alerts/findings.yaml]
tests:
  - name: new offenders are one alert for each control and namespace, if they are grave or their control fails
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: 'kube_bench_control_info{benchmark="b",control="1",title="Title"}', values: 1x5 }
      - { series: 'kube_bench_offender_first_seen_timestamp_seconds{instance="1",namespace="ours",benchmark="b",control="1",object_namespace="shop",kind="Pod",name="debug",severity="high"}', values: 9x5 }
      - { series: 'kube_bench_offender_first_seen_timestamp_seconds{instance="2",namespace="ours",benchmark="b",control="1",object_namespace="shop",kind="Pod",name="debug",severity="high"}', values: 9x5 }
      - { series: 'kube_bench_offender_first_seen_timestamp_seconds{benchmark="b",control="1",object_namespace="shop",kind="Deployment",name="web",severity="high"}', values: 9x5 }
      - { series: 'kube_bench_offender_first_seen_timestamp_seconds{benchmark="b",control="2",kind="ClusterRole",name="wide",severity="medium"}', values: 9x5 }
      - { series: 'kube_bench_control_nodes{benchmark="b",control="2",status="FAIL"}', values: 1x5 }
      - { series: 'kube_bench_offender_first_seen_timestamp_seconds{benchmark="b",control="3",object_namespace="shop",kind="Pod",name="debug",severity="low"}', values: 9x5 }
      - { series: 'kube_bench_control_nodes{benchmark="b",control="3",status="FAIL"}', values: 0x5 }
    alert_rule_test:
      - eval_time: 1m
        alertname: KubeBenchNewOffender
        exp_alerts:
          - exp_labels:
              { severity: warning, benchmark: b, control: '1', namespace: shop, object_namespace: shop }
            exp_annotations:
              summary: 'Control 1 has 2 new offenders in shop: Title'
              description: 'New against control 1 of b: Pod/debug, Deployment/web. See what to change with: kube-bench-exporter offenders 1'
              runbook_url: docs/alerts.md#kubebenchnewoffender
          - exp_labels: { severity: warning, benchmark: b, control: '2' }
            exp_annotations:
              summary: Control 2 has 1 new offender
              description: 'New against control 2 of b: ClusterRole/wide. See what to change with: kube-bench-exporter offenders 2'
              runbook_url: docs/alerts.md#kubebenchnewoffender

  - name: the alert is held while the exporter is silent, and resolves when it reports the offender no more
    interval: 1m
    # prettier-ignore
    input_series:
      - { series: kube_bench_exporter_build_info, values: 1x2 stale _x3 1x3 }
      - { series: 'kube_bench_control_nodes{status="FAIL"}', values: 0x2 stale _x3 0x3 }
      - { series: 'kube_bench_offender_first_seen_timestamp_seconds{object_namespace="shop",severity="high"}', values: 9x2 stale }
    promql_expr_test:
      - eval_time: 5m
        expr: count by (namespace) (ALERTS{alertname="KubeBenchNewOffender"})
        exp_samples: [{ labels: '{namespace="shop"}', value: 1 }]
    alert_rule_test:
      - { eval_time: 8m, alertname: KubeBenchNewOffender, exp_alerts: [] }
