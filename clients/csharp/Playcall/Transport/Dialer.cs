#nullable enable

namespace Playcall.Transport
{
    using System;
    using System.IO;
    using System.Linq;
    using System.Net.Security;
    using System.Net.WebSockets;
    using System.Security.Authentication;
    using System.Security.Cryptography;
    using System.Security.Cryptography.X509Certificates;
    using System.Text;
    using System.Threading;
    using System.Threading.Tasks;

    /// <summary>
    /// The TLS and HTTP handshakes that open a WebSocket. ClientWebSocket would do them, but in .NET Standard it can
    /// neither dial one chosen record of a DNS name nor tell a refused token from an absent server.
    /// </summary>
    internal static class Dialer
    {
        public const string PlainServerAdvice = "if it has no TLS, its address starts with ws://";

        private const int MaxHeadBytes = 16 * 1024;
        private const string ServerAuthentication = "1.3.6.1.5.5.7.3.1";

        public static async Task<WebSocket> OpenAsync(Stream stream, Uri address, ClientOptions options)
        {
            var secure = address.Scheme == "wss";
            if (secure)
            {
                stream = await AuthenticateAsync(stream, address, options).ConfigureAwait(false);
            }
            string head;
            try
            {
                await stream.WriteAsync(UpgradeRequest(address, options.TokenFor(address))).ConfigureAwait(false);
                head = await ReadHeadAsync(stream).ConfigureAwait(false);
            }
            catch (IOException) when (secure)
            {
                // In TLS 1.3, the server judges the client's certificate after the client's handshake has ended.
                throw Denied("it hung up after the TLS handshake, as it does to refuse a client's certificate");
            }
            catch (IOException)
            {
                throw new IOException("it hung up before answering; if it uses TLS, its address starts with wss://");
            }
            var status = head[..head.IndexOf('\r', StringComparison.Ordinal)];
            return status.Split(' ').ElementAtOrDefault(1) switch
            {
                "101" => WebSocket.CreateFromStream(stream, isServer: false, null, Timeout.InfiniteTimeSpan),
                "401" => throw Denied(options.Token == null ? "it needs a token" : "it refused the token"),
                "403" => throw Denied($"it answered \"{status}\""),
                _ => throw new IOException($"it answered \"{status}\" instead of opening a WebSocket"),
            };
        }

        private static byte[] UpgradeRequest(Uri address, string? token) => Encoding.ASCII.GetBytes(
            $"GET {address.PathAndQuery} HTTP/1.1\r\n"
            + $"Host: {address.Authority}\r\n"
            + "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            + $"Sec-WebSocket-Key: {Convert.ToBase64String(Guid.NewGuid().ToByteArray())}\r\n"
            + (token == null ? "" : $"Authorization: Bearer {token}\r\n")
            + "\r\n");

        /// <summary>Reads a byte at a time, since what follows the head belongs to the WebSocket.</summary>
        private static async Task<string> ReadHeadAsync(Stream stream)
        {
            var head = new byte[MaxHeadBytes];
            for (var length = 1; length <= head.Length; length++)
            {
                if (await stream.ReadAsync(head.AsMemory(length - 1, 1)).ConfigureAwait(false) == 0)
                {
                    throw new EndOfStreamException();
                }
                if (head[0] != 'H')
                {
                    break;
                }
                if (length >= 4 && head[length - 3] == '\n' && head[length - 1] == '\n')
                {
                    return Encoding.ASCII.GetString(head, 0, length);
                }
            }
            throw new InvalidDataException("it does not speak WebSocket; use the port of --websocket-listen");
        }

        private static async Task<Stream> AuthenticateAsync(Stream stream, Uri address, ClientOptions options)
        {
            var name = options.ServerName ?? address.IdnHost;
            var faults = SslPolicyErrors.None;
            var tls = new SslStream(stream, leaveInnerStreamOpen: false, (_, certificate, chain, found) =>
            {
                if (options.CertificateAuthorities is { } authorities && certificate != null)
                {
                    found = IsSignedBy(authorities, certificate, chain)
                        ? found & ~SslPolicyErrors.RemoteCertificateChainErrors
                        : found | SslPolicyErrors.RemoteCertificateChainErrors;
                }
                faults = found;
                return faults == SslPolicyErrors.None;
            });
            var own = options.ClientCertificate is { } client ? new X509Certificate2Collection(client) : null;
            try
            {
                await tls.AuthenticateAsClientAsync(name, own, checkCertificateRevocation: false).ConfigureAwait(false);
                return tls;
            }
            catch (Exception error) when (error is AuthenticationException or IOException)
            {
                tls.Dispose();
                throw faults switch
                {
                    SslPolicyErrors.None => new IOException(
                        $"the TLS handshake failed ({error.GetBaseException().Message}); {PlainServerAdvice}"),
                    SslPolicyErrors.RemoteCertificateNameMismatch => Denied($"its certificate is not for \"{name}\""),
                    _ => Denied("its certificate has expired, or is not signed by a trusted authority"),
                };
            }
        }

        /// <summary>
        /// .NET Standard has no custom trust store, so the chain may end anywhere and its end is then checked.
        /// </summary>
        private static bool IsSignedBy(
            X509Certificate2Collection authorities, X509Certificate certificate, X509Chain? presented)
        {
            using var leaf = new X509Certificate2(certificate);
            using var chain = new X509Chain();
            chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
            chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
            chain.ChainPolicy.ApplicationPolicy.Add(new Oid(ServerAuthentication));
            chain.ChainPolicy.ExtraStore.AddRange(authorities);
            if (presented != null)
            {
                // .NET puts the intermediates that the server sent in the extra store, and Unity among the elements.
                chain.ChainPolicy.ExtraStore.AddRange(presented.ChainPolicy.ExtraStore);
                foreach (var element in presented.ChainElements)
                {
                    chain.ChainPolicy.ExtraStore.Add(element.Certificate);
                }
            }
            if (!chain.Build(leaf))
            {
                return false;
            }
            var root = chain.ChainElements[chain.ChainElements.Count - 1].Certificate.RawData;
            return authorities.Cast<X509Certificate2>().Any(authority => authority.RawData.SequenceEqual(root));
        }

        private static PlaycallException Denied(string cause) => new(Reason.Unauthenticated, cause);
    }
}
