// The classes and fields that the sample's scenes name. They have no behaviour.
using Hazel;

namespace Bay
{
    public class Bob : Entity
    {
        public float Height;
    }

    public class Beacon : Entity
    {
        public float Speed;
        public bool Lit;
    }

    public class Door : Entity
    {
        public int CoinsNeeded;
        public Entity Lights;
    }

    public class Coin : Entity
    {
        public int Worth;
    }

    public class Player : Entity
    {
        public float Speed;
        public float Jump;
    }
}
