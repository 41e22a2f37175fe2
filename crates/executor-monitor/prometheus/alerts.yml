# Alert rules for executor-monitor's metrics. List this file under `rule_files` in prometheus.yml.
groups:
  - name: executor-pools
    rules:
      - alert: PoolStalled
        expr: >
          min_over_time(executor_pool_queued_tasks[2m]) > 0
          and increase(executor_pool_run_seconds_count[2m]) == 0
          and increase(executor_pool_completed_tasks_total[2m]) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Pool {{ $labels.pool }} has tasks queued, and none finishes.

      - alert: PoolRejectingTasks
        expr: increase(executor_pool_rejected_tasks_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Pool {{ $labels.pool }} has rejected tasks in the last 5 minutes.

      - alert: PoolDroppingStaleTasks
        expr: increase(executor_pool_expired_tasks_total[5m]) + increase(executor_pool_shed_tasks_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Tasks of pool {{ $labels.pool }} have expired or been shed in the last 5 minutes.

      - alert: PoolQueueNearlyFull
        expr: avg_over_time(executor_pool_queue_fill_ratio[2m]) >= 0.8
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: The queue of pool {{ $labels.pool }} is {{ $value | humanizePercentage }} full.

      - alert: PoolSaturated
        expr: avg_over_time(executor_pool_activity_ratio[5m]) >= 0.9
        for: 10m
        labels: { severity: info }
        annotations:
          summary: Pool {{ $labels.pool }} keeps {{ $value | humanizePercentage }} of its threads busy.

      - alert: PoolTasksWaitLong
        expr: histogram_quantile(0.99, rate(executor_pool_queue_wait_seconds_bucket[5m])) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: One task in 100 of pool {{ $labels.pool }} waits {{ $value | humanizeDuration }} or more.

      - alert: PoolTaskRunsLong
        expr: executor_pool_longest_running_seconds > 300
        labels: { severity: warning }
        annotations:
          summary: A task of pool {{ $labels.pool }} has run for {{ $value | humanizeDuration }}.

      - alert: PoolTasksPanic
        expr: increase(executor_pool_panics_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Tasks of pool {{ $labels.pool }} have panicked in the last 5 minutes.

      - alert: PoolFileRefused
        expr: executor_monitor_file_refused == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The pools' configuration file is refused. Old settings are in force, and a restart would fail.
