# The sources of the Java peers, which the program carries inside it. Paths start from bench/.
gclab_embed(gclab_bench workloads_java java/Workloads.java)
gclab_embed(gclab_bench shapes_java java/Shapes.java)
gclab_embed(gclab_bench peer_java java/Peer.java)
