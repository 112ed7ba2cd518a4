# A session cluster for the Flink Kubernetes Operator. Each TaskManager has one slot and one GPU.
# It needs a ReadWriteMany claim named jre-data, and the image jre:cuda in a registry of yours.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: jre
spec:
  image: flink:2.2.1-java17
  flinkVersion: v2_2
  mode: standalone # starts the TaskManagers at once, so that jre can count their slots
  serviceAccount: flink
  flinkConfiguration:
    jobmanager.memory.jvm-metaspace.size: 768m
    taskmanager.memory.jvm-metaspace.size: 512m
    taskmanager.numberOfTaskSlots: "1"
  jobManager:
    resource: {cpu: 1, memory: 2g}
  taskManager:
    replicas: 2
    resource: {cpu: 1, memory: 2g}
    podTemplate:
      apiVersion: v1
      kind: Pod
      metadata:
        name: taskmanager
      spec:
        securityContext:
          fsGroup: 9999
        containers:
          - name: flink-main-container
          - name: worker-pool # listens on the pod's loopback only
            image: jre:cuda
            args: [worker-pool]
            securityContext:
              runAsNonRoot: true
              allowPrivilegeEscalation: false
            resources:
              requests: {cpu: "1", memory: 4Gi}
              limits: {memory: 8Gi, nvidia.com/gpu: "1"}
            volumeMounts:
              - {name: data, mountPath: /data}
        volumes:
          - name: data
            persistentVolumeClaim: {claimName: jre-data}
