# Typed resources, since kubernetes_manifest needs a running cluster to plan.

locals {
  rbac = [for document in split("\n---", file("${path.module}/rbac.yaml")) : yamldecode(document) if var.create_rbac]
}

resource "kubernetes_cluster_role_v1" "auditor" {
  for_each = { for object in local.rbac : object.metadata.name => object if object.kind == "ClusterRole" }

  metadata {
    name   = each.key
    labels = try(each.value.metadata.labels, null)
  }

  dynamic "aggregation_rule" {
    for_each = try([each.value.aggregationRule], [])
    content {
      dynamic "cluster_role_selectors" {
        for_each = aggregation_rule.value.clusterRoleSelectors
        content {
          match_labels = cluster_role_selectors.value.matchLabels
        }
      }
    }
  }

  dynamic "rule" {
    for_each = try(each.value.rules, [])
    content {
      api_groups        = try(rule.value.apiGroups, null)
      resources         = try(rule.value.resources, null)
      non_resource_urls = try(rule.value.nonResourceURLs, null)
      verbs             = rule.value.verbs
    }
  }

  depends_on = [terraform_data.cluster_name]
}

resource "kubernetes_cluster_role_binding_v1" "auditor" {
  for_each = { for object in local.rbac : object.metadata.name => object if object.kind == "ClusterRoleBinding" }

  metadata {
    name = each.key
  }

  role_ref {
    api_group = each.value.roleRef.apiGroup
    kind      = each.value.roleRef.kind
    name      = kubernetes_cluster_role_v1.auditor[each.value.roleRef.name].metadata[0].name
  }

  dynamic "subject" {
    for_each = each.value.subjects
    content {
      api_group = subject.value.apiGroup
      kind      = subject.value.kind
      name      = subject.value.name
      # A group has none, and the provider's default is "default".
      namespace = ""
    }
  }
}
