# A Flink session cluster on one host, with a worker pool inside each TaskManager's network namespace.
#   docker compose -f deploy/compose.yaml up --build --detach
#   docker compose -f deploy/compose.yaml run --rm submit sync -o /data/medline --flink_master jobmanager:8081
name: jre

x-flink: &flink
  image: flink:2.2.1-java17
  restart: unless-stopped
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      jobmanager.memory.process.size: 2g
      jobmanager.memory.jvm-metaspace.size: 768m
      taskmanager.memory.process.size: 2g
      taskmanager.memory.jvm-metaspace.size: 512m
      taskmanager.numberOfTaskSlots: 2

x-jre: &jre
  image: jre:cpu
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  volumes:
    - data:/data

services:
  jobmanager:
    <<: *flink
    command: jobmanager
    ports:
      - 127.0.0.1:8081:8081 # whoever reaches this port can run code
  taskmanager-1:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]
  taskmanager-2:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]
  pool-1:
    <<: *jre
    command: worker-pool
    restart: unless-stopped
    network_mode: service:taskmanager-1
  pool-2:
    <<: *jre
    command: worker-pool
    restart: unless-stopped
    network_mode: service:taskmanager-2
  submit:
    <<: *jre
    profiles: [submit]

volumes:
  data:
