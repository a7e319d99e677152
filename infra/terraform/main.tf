# Written by `eks-webhook-auditor onboard --format terraform-module`. To upgrade, run that again.

# The name of a new cluster is known before the cluster exists. This output is not, so the read below waits for it.
resource "terraform_data" "cluster_name" {
  input = var.cluster_name
}

data "aws_eks_cluster" "this" {
  name = terraform_data.cluster_name.output
}

locals {
  # What must agree with the hub's configuration.
  settings = jsondecode(file("${path.module}/settings.json"))

  cluster   = data.aws_eks_cluster.this
  partition = split(":", local.cluster.arn)[1]
  region    = split(":", local.cluster.arn)[3]
  account   = split(":", local.cluster.arn)[4]
}

resource "aws_eks_access_entry" "auditor" {
  count = var.create_access_entry ? 1 : 0

  cluster_name      = var.cluster_name
  principal_arn     = "arn:${local.partition}:iam::${local.account}:role/${local.settings.roleName}"
  kubernetes_groups = [local.settings.group]
  tags              = var.tags
}
