import java.io.File;
import java.io.IOException;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;

/** Prints each type's count of objects as VisualVM reads a dump. It must find paths from the roots too. */
public class CountObjects {
  public static void main(String[] args) throws IOException {
    Heap heap = HeapFactory.createHeap(new File(args[0]));
    long rooted = 0;
    for (JavaClass type : heap.getAllClasses()) {
      int count = type.getInstancesCount();
      if (count > 0) System.out.println(count + " " + type.getName());
      for (Instance object : type.getInstances()) {
        if (!object.isGCRoot() && object.getNearestGCRootPointer() != null) rooted++;
      }
    }
    heap.getBiggestObjectsByRetainedSize(1);
    if (rooted == 0) throw new IllegalStateException("no object is reached from a root");
  }
}
