#nullable enable

namespace Playcall.Transport
{
    /// <summary>Tells a server that hangs from one that is only slow, which still answers a probe at once.</summary>
    internal sealed class Heartbeat
    {
        // Often enough that a proxy does not end the connection as idle.
        private const double IdleSeconds = 15;
        private const double ShareBeforeProbe = 0.2;

        private bool _probing = true;
        private double _idle;

        /// <summary>How long the server has owed a reply and sent nothing.</summary>
        public double SilentSeconds { get; private set; }

        public void Heard() => (_probing, _idle, SilentSeconds) = (false, 0, 0);

        /// <returns>Whether to send a probe now.</returns>
        public bool Tick(double seconds, bool awaitingReply, double hangTimeout)
        {
            if (awaitingReply || _probing)
            {
                SilentSeconds += seconds;
            }
            else
            {
                _idle += seconds;
            }
            var due = !_probing && (SilentSeconds > ShareBeforeProbe * hangTimeout || _idle > IdleSeconds);
            _probing |= due;
            return due;
        }
    }
}
