# A worker that waits for its GPU uses little CPU, so CPU use says nothing of its load.
$patch: delete
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: agon-worker
