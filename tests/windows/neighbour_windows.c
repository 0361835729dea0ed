// What other programs on a designer's machine do.
//
//     neighbour (read | write) FILE   keeps it open as a virus scanner or a saving editor does,
//                                     letting nobody rename it, until a file "release" appears
//     neighbour trust FILE            makes this user trust an authority's certificate, given as
//     DER
#include <windows.h>

#include <stdio.h>
#include <string.h>
#include <wincrypt.h>

static int hold(void) {
    puts("holding");
    fflush(stdout);
    for (int turn = 0; turn < 6000 && !DeleteFileA("release"); turn++) {
        Sleep(20);
    }
    return 0;
}

static int trust(HANDLE file) {
    BYTE der[4096];
    DWORD size = 0;
    HCERTSTORE roots = CertOpenStore(CERT_STORE_PROV_SYSTEM_REGISTRY_W, 0, 0,
                                     CERT_SYSTEM_STORE_CURRENT_USER, L"Root");
    return !(ReadFile(file, der, sizeof der, &size, NULL) &&
             CertAddEncodedCertificateToStore(roots, X509_ASN_ENCODING, der, size,
                                              CERT_STORE_ADD_ALWAYS, NULL) &&
             CertCloseStore(roots, 0));
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    DWORD access = strcmp(argv[1], "write") == 0 ? GENERIC_WRITE : GENERIC_READ;
    HANDLE file = CreateFileA(argv[2], access, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return 1;
    }
    return strcmp(argv[1], "trust") == 0 ? trust(file) : hold();
}
