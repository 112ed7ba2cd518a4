# The daily sync, on the cluster of flink.yaml. Without the last three arguments it mines in its own pod.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: jre-sync
spec:
  schedule: "30 3 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            fsGroup: 9999
          containers:
            - name: sync
              image: jre:cpu
              args:
                - sync
                - --output=/data/medline
                - --json
                - --runner=FlinkRunner
                - --flink_master=jre-rest:8081
                - --device=cuda
              securityContext:
                allowPrivilegeEscalation: false
              resources:
                requests: {cpu: "1", memory: 4Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: jre-data}
