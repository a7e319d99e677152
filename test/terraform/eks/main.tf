# Stands in for terraform-aws-modules/eks: a private cluster, whose name is an output before the cluster exists.

variable "subnet_ids" {
  type = list(string)
}

variable "tags" {
  type = map(string)
}

resource "aws_eks_cluster" "this" {
  name     = "payments-production-ireland"
  role_arn = "arn:aws:iam::111111111111:role/cluster"
  tags     = var.tags

  vpc_config {
    subnet_ids              = var.subnet_ids
    endpoint_private_access = true
    endpoint_public_access  = false
  }
}

output "cluster_name" {
  value = aws_eks_cluster.this.name
}

output "cluster_endpoint" {
  value = aws_eks_cluster.this.endpoint
}

output "cluster_certificate_authority_data" {
  value = aws_eks_cluster.this.certificate_authority[0].data
}
