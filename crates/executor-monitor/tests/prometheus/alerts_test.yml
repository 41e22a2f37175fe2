# For `promtool test rules`. Each alert fires for the pool named after its trouble, and none for `fine`.
rule_files: [../../prometheus/alerts.yml]
evaluation_interval: 30s
tests:
  - interval: 30s
    input_series:
      - { series: 'executor_pool_queued_tasks{pool="fine"}', values: 5x40 }
      - { series: 'executor_pool_run_seconds_count{pool="fine"}', values: 0+9x40 }
      - { series: 'executor_pool_completed_tasks_total{pool="fine"}', values: 0+9x40 }
      - { series: 'executor_pool_queued_tasks{pool="stalled"}', values: 5x40 }
      - { series: 'executor_pool_run_seconds_count{pool="stalled"}', values: 9x40 }
      - { series: 'executor_pool_completed_tasks_total{pool="stalled"}', values: 9x40 }
      - { series: 'executor_pool_rejected_tasks_total{pool="fine"}', values: 7x40 }
      - { series: 'executor_pool_rejected_tasks_total{pool="rejecting"}', values: 0+1x40 }
      - { series: 'executor_pool_expired_tasks_total{pool="fine"}', values: 7x40 }
      - { series: 'executor_pool_shed_tasks_total{pool="fine"}', values: 7x40 }
      - { series: 'executor_pool_expired_tasks_total{pool="shedding"}', values: 0x40 }
      - { series: 'executor_pool_shed_tasks_total{pool="shedding"}', values: 0+1x40 }
      - { series: 'executor_pool_queue_fill_ratio{pool="fine"}', values: 0.7x40 }
      - { series: 'executor_pool_queue_fill_ratio{pool="full"}', values: 0.9x40 }
      - { series: 'executor_pool_activity_ratio{pool="fine"}', values: 0.8x40 }
      - { series: 'executor_pool_activity_ratio{pool="saturated"}', values: 1x40 }
      - { series: 'executor_pool_queue_wait_seconds_bucket{pool="fine", le="1"}', values: 0+9x40 }
      - { series: 'executor_pool_queue_wait_seconds_bucket{pool="fine", le="+Inf"}', values: 0+9x40 }
      - { series: 'executor_pool_queue_wait_seconds_bucket{pool="waiting", le="1"}', values: 0x40 }
      - { series: 'executor_pool_queue_wait_seconds_bucket{pool="waiting", le="2.5"}', values: 0+9x40 }
      - { series: 'executor_pool_queue_wait_seconds_bucket{pool="waiting", le="+Inf"}', values: 0+9x40 }
      - { series: 'executor_pool_longest_running_seconds{pool="fine"}', values: 299x40 }
      - { series: 'executor_pool_longest_running_seconds{pool="hanging"}', values: 301x40 }
      - { series: 'executor_pool_panics_total{pool="fine"}', values: 7x40 }
      - { series: 'executor_pool_panics_total{pool="panicking"}', values: 0+1x40 }
      - { series: executor_monitor_file_refused, values: 1x40 }
    promql_expr_test:
      - expr: count by (alertname, pool) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="PoolStalled", pool="stalled"}', value: 1 }
          - { labels: '{alertname="PoolRejectingTasks", pool="rejecting"}', value: 1 }
          - { labels: '{alertname="PoolDroppingStaleTasks", pool="shedding"}', value: 1 }
          - { labels: '{alertname="PoolQueueNearlyFull", pool="full"}', value: 1 }
          - { labels: '{alertname="PoolSaturated", pool="saturated"}', value: 1 }
          - { labels: '{alertname="PoolTasksWaitLong", pool="waiting"}', value: 1 }
          - { labels: '{alertname="PoolTaskRunsLong", pool="hanging"}', value: 1 }
          - { labels: '{alertname="PoolTasksPanic", pool="panicking"}', value: 1 }
          - { labels: '{alertname="PoolFileRefused"}', value: 1 }
